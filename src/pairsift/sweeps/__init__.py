"""Studies: many runs of the registered pipelines, compared."""
