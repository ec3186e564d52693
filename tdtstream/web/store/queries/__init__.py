"""From rows to answers. Each query is a function of a `Database`, run by `ReadModel.ask`."""
