"""What an owner does to a bot: choosing its files, correcting it, testing it and watching it."""
