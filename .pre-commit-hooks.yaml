- id: hyperbole
  name: hyperbole
  description: Catch overstatement before it is published.
  entry: hyperbole check
  language: python
  files: '(?i)\.(md|markdown|mdx|qmd|rmd|tex|rst|adoc|asciidoc|org|typ|html?|ipynb|eml|txt)$'
  exclude: '(?i)(^|/)([^/]*requirements[^/]*|requirements/[^/]*|constraints|CMakeLists|robots)\.txt$'
  require_serial: true # Each process loads the models.
