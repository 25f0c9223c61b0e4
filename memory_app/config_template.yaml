# memory-tiered settings. All are optional, and the values shown are examples.

# The Obsidian folder. By default it is vault/, beside this file.
# vault: ~/Obsidian/Main/Memory

# Of the vault and the review: en, zh or ru. By default, the one that you write in.
# language: en

# Projects, by folder or by name. Sealed ones are found only from inside, and reach no vault or model.
# include: ["*"]
# exclude: ["~/private/*"]
# sealed: ["~/clients/*"]

# Transcripts outside the usual places.
# sources: [{agent: hermes, path: ~/from-server/state.db}]

# Folders of your own notes, for the agents to search. They are only read, and go to a model or the hub only if listed.
# notes: [~/Obsidian/Main/Dev]
# share_notes: [model, hub]

# schedule: {harvest: "02:00", promote: "03:00", sync: "03:10", distill: "04:00"}

# none, auto, claude, codex, hermes, gemini, opencode, openai or command. With none, nothing leaves this machine.
# `memory-tiered model use BACKEND` explains it and turns it on.
# model: {backend: none, max_calls_per_night: 40}

# Finding by meaning: none, local or endpoint. `memory-tiered embed` explains it and turns it on.
# embeddings: {backend: none}
# reranker: {backend: none}
