"""Files for other tools: corpora, and the results of `kpipe extract`."""
