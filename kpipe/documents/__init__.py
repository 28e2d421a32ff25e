"""Reading users' own documents: `reading` is the way in, and `formats` lists the kinds of file."""
