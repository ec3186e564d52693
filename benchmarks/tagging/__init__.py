"""The tagger beside a tuned linear SVM, at scale, and in the PDMM paper's experiments."""
