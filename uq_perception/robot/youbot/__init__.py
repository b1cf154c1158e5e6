"""All that is particular to the KUKA youBot."""
