title: "Malik et al.: growing numbers of positives"
settings: {preset: malik-fast, models: [cross_encoder]}
grid:
  data:  # each with the paper's best technique and case; Ask Ubuntu stands in for Stack Overflow
    WorldVista: {task: conflicts, file: requirements/world_vista_clean_pairs.csv, augment.method: shuffle, augment.case: II+III}
    AskUbuntu: {task: duplicates, file: duplicates/askubuntu_pairs.csv, draw.neutrals: 5000, augment.method: paraphrase}
    Bugzilla: {task: duplicates, file: duplicates/bugzilla_duplicates.parquet, draw.neutrals: 4000, augment.method: shuffle, augment.case: I+II}
  draw.positives: [15, 25, 35, 90, 180, 270]
  augmentation:
    none: {augment.enabled: false}
    augmented: {}
exclude:
  - {data: [WorldVista], draw.positives: ["90", "180", "270"]}
  - {data: [AskUbuntu, Bugzilla], draw.positives: ["15", "25", "35"]}
tables:
  - {name: figure_4, title: "Fig. 4: by number of positives", rows: augmentation, columns: draw.positives, panels: data, against: none, metrics: [f1, macro_f1], plot: lines}
