title: Smoke test on the bundled reviews
settings: {models: [embedding_svm]}
grid:
  negatives.method: [random, threshold]
  denoising:
    "off": {denoise.enabled: false}
    "on": {denoise.action: remove}
tables:
  - {name: smoke, title: Denoising by training negatives, rows: denoising, columns: negatives.method, against: "off", metrics: [accuracy], plot: heat_map}
