"""RDGCN and MultiKE, the trained aligners that the default is compared with."""
