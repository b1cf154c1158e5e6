"""The KUKA youBot arm."""
