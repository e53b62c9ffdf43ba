"""Linear maps between features and classifier, fitted on training images only."""
