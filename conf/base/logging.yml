# For the `pairsift` command and the Python functions. `kedro run` keeps Kedro's own log.
version: 1
disable_existing_loggers: false
handlers:
  console: {class: logging.StreamHandler}
loggers:
  kedro: {level: CRITICAL}
  pairsift: {level: INFO, handlers: [console], propagate: false}
