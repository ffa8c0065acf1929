"""The checks of `faro-hw doctor`."""
