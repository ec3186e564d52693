"""The loop that takes each input record to its outputs exactly once.

`supervisor` starts a `loop` for each partition that the consumer group gives this process. The
loop feeds a role's `step`, and commits what that emits through `transactions`.
"""
