"""Neural MMO's game, spaces and task API, on a compiled core: `import mattock.mmo as nmmo`."""
