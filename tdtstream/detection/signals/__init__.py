"""What resembles what. Signals follow the ledger, and propose topics with the evidence for each."""
