"""The boundary: users' input is checked and packed here, once."""
