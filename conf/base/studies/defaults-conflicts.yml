title: The default for conflicts, and what each part adds
settings: {folds: 3, models: [sift]}
grid:
  data: [WorldVista, UAV, PURE, OPENCOSS, CDN, CDN_by_requirement]
  variant:
    default: {models: [sift, tfidf_cosine, embedding_cosine]}  # whichever is best on validation
    sift: {}
    without_list: {sift.use_list: false}
    without_meaning: {sift.use_meaning: false}
    without_links: {sift.use_links: false}
    without_denoising: {denoise.enabled: false}
    with_synonyms: {augment.method: synonym}
    tfidf_cosine: {models: [tfidf_cosine], denoise.enabled: false}
    embedding_cosine: {models: [embedding_cosine], denoise.enabled: false}
  seed: [0, 1, 2]
exclude:  # CDN is large enough for one seed to show what a part adds
  - {data: [CDN, CDN_by_requirement], seed: ["1", "2"], variant: [without_list, without_meaning, without_links, without_denoising, with_synonyms]}
  - {data: [CDN, CDN_by_requirement], variant: [with_synonyms]}
tables:
  - {name: conflicts, title: Conflicts, rows: variant, against: sift, metrics: [f1, macro_f1, calibration_error]}
