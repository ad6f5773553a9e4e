# The checker reads the hints by the header that the device runtime writes them by.
tenure_layer(tenure_hints)
