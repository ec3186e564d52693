"""Tools for working on tdtstream. They are not part of the package."""
