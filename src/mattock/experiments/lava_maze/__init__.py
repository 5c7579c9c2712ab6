"""What `mattock maze` does: learning a maze, judging the route, and showing both."""
