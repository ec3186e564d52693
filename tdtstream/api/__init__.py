"""The product as a Python library. `tdtstream` itself exports the public names.

`detection` runs a whole data set at once, `pipeline` one article at a time, and `tagger` trains
and tags. `inputs` turns Python's values into records, and `frames` and `display` show the results.
"""
