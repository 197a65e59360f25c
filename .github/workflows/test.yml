name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/pairsift/resources
          key: resources-${{ hashFiles('src/pairsift/prefetch.py', 'src/pairsift/encoders/checkpoints.py', 'src/pairsift/storage/resources.py') }}
      - run: make test
