package dev.berth.core.decision;

/** What a waiting unit lacks, going by its reason. */
public enum Shortage {
  /** Room that other pods use or hold. */
  ROOM,
  /** Any nodes that would take it, even if empty. */
  NODES,
  /** Room that is kept for pods to come. */
  KEPT_ROOM,
  /** A place where the other pods' presence allows it. */
  PLACE_AMONG_PEERS,
  /** Its search has not ended. */
  UNKNOWN,
  /** Something that no room would cure. */
  OTHER;

  public static Shortage of(Reason reason) {
    return switch (reason) {
      case NO_ROOM,
          NODES_HELD,
          NODE_MAINTENANCE,
          ROOM_FOR_WORKERS,
          NEVER_EVICTS,
          EVICTION_OFF,
          VOLUME_UNKNOWN,
          DEVICE_UNKNOWN,
          MIN_RUNTIME,
          BUDGET,
          EVICTION_REFUSED ->
          ROOM;
      case NO_MATCHING_NODE, TOO_BIG -> NODES;
      case WORKERS_DO_NOT_FIT, ROOM_BOOKED -> KEPT_ROOM;
      case POD_CONSTRAINTS -> PLACE_AMONG_PEERS;
      case SEARCHING, PLANNING -> UNKNOWN;
      default -> OTHER;
    };
  }

  public boolean isCuredByMoreNodes() {
    return this == ROOM || this == NODES || this == KEPT_ROOM;
  }

  public boolean isCuredByDraining() {
    return this == ROOM || this == PLACE_AMONG_PEERS;
  }

  /** Whether to hold a new node for the gang, which costs little if it was no use. */
  public boolean mayBeCuredByANewNode() {
    return this != KEPT_ROOM && this != OTHER;
  }
}
