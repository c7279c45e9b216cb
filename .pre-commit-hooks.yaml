- id: hyperbole
  name: hyperbole
  description: Catch overstatement before it is published.
  entry: hyperbole check
  language: python
  files: '(?i)\.(md|markdown|mdx|tex|txt)$'
  require_serial: true # Each process loads the models.
