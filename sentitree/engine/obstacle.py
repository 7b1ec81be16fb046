class Obstacle(Exception):
    """Why a model must run eagerly. The message completes "The cell runs eagerly, as ..."."""
