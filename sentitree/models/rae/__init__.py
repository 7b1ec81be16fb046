"""The semi-supervised recursive autoencoder (Socher et al. 2011; Scheible and Schütze 2013)."""
