"""The default method: a linear SVM for each tag, and a calibration that weighs their scores."""
