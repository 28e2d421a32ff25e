"""`kpipe up`: the deployments, their worker, and the recovery of runs that were cut off."""
