import math

import mattock
from mattock.experiments.tracking import TrackingCamera


def test_the_camera_swings_away_from_a_wall_behind_the_player():
    world = mattock.World(seed=0, terrain="void")
    player = world.players[0]
    player.teleport((0.5, 64, 0.5), yaw=0, pitch=0)
    tracker = TrackingCamera(player)
    assert tracker.advance().position[2] < -2

    world.fill((-9, 60, -2), (9, 70, -1), "stone")
    cameras = [tracker.advance() for _ in range(60)]
    assert all(camera.position[2] > 0 for camera in cameras)
    assert math.dist(cameras[-1].position, player.eye_position) > 3
