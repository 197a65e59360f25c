title: The default for conflicts, and what each part adds
settings: {folds: 3, models: [sift], denoise.enabled: false}  # the default finds too little noise here to act on
grid:
  data: [WorldVista, UAV, PURE, OPENCOSS, CDN, CDN_by_requirement]
  variant:
    default: {models: [sift, adapted, bundled, tfidf_cosine, embedding_cosine], denoise.enabled: true}  # whichever is best on validation
    sift: {}
    without_judge: {sift.use_judge: false}
    without_list: {sift.use_list: false}
    without_meaning: {sift.use_meaning: false}
    without_links: {sift.use_links: false}
    with_denoising: {denoise.enabled: true, denoise.min_noise: 0}
    with_synonyms: {augment.method: synonym}
    tfidf_cosine: {models: [tfidf_cosine]}
    embedding_cosine: {models: [embedding_cosine]}
  seed: [0, 1, 2, 3, 4]
exclude:  # CDN is large enough for one seed to show what a part adds
  - {data: [CDN, CDN_by_requirement], seed: ["1", "2", "3", "4"], variant: [without_judge, without_list, without_meaning, without_links, with_denoising, with_synonyms]}
  - {data: [CDN, CDN_by_requirement], variant: [with_synonyms]}
tables:
  - {name: conflicts, title: Conflicts, rows: variant, against: sift, metrics: [f1, macro_f1, calibration_error]}
