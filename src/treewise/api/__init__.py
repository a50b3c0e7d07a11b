"""What `import treewise` offers for a user's own data. The commands of the same names call it."""
