"""The components that come with treewise. Every module here is searched for them."""
