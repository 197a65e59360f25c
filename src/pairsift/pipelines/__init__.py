"""Kedro pipelines. Each `pipeline.py` wires, each `nodes.py` adapts, and no algorithm lives here."""
