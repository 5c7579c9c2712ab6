from mattock.mods import on


@on("break", "#logs")
def pay(game, event):
    game.reward(event.actor, 1)
