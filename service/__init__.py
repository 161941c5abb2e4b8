"""What runs online: the science, the predictor, tables, the HTTP API and the command line."""
