package dev.berth.core.decision;

import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** What was decided about a pod. */
public enum Outcome {
  /** It was bound. */
  PLACED("Placed"),
  /** It began to wait, or waits for a new reason. */
  WAITING("Waiting"),
  /** As an asker, its victims are being evicted. */
  EVICTING("Evicting"),
  /** As a victim, the API server accepted its eviction. */
  EVICTED("Evicted"),
  /** As an asker it would evict, were the mode not Observe. */
  WOULD_EVICT("WouldEvict"),
  /** As a victim it would be evicted, were the mode not Observe. */
  WOULD_BE_EVICTED("WouldBeEvicted"),
  /** Something about it deserves its owner's attention. */
  WARNED("Warned");

  private final String publicName;

  Outcome(String publicName) {
    this.publicName = publicName;
  }

  public String publicName() {
    return publicName;
  }

  Step.State state() {
    return switch (this) {
      case PLACED -> Step.State.PLACED;
      case WAITING, EVICTING, WOULD_EVICT -> Step.State.WAITING;
      case EVICTED -> Step.State.EVICTED;
      case WOULD_BE_EVICTED, WARNED -> Step.State.INFO;
    };
  }

  /** Every reason that this outcome can have, so that metrics exist before their first use. */
  public List<Reason> reasons() {
    return switch (this) {
      case PLACED -> List.of(Reason.FREE_ROOM, Reason.ROOM_MADE);
      case WAITING -> List.copyOf(EnumSet.range(Reason.INVALID_ANNOTATION, Reason.ROOM_ON_ITS_WAY));
      case WOULD_BE_EVICTED ->
          Stream.concat(EVICTING.reasons().stream(), Stream.of(Reason.MAINTENANCE)).toList();
      case EVICTING, WOULD_EVICT ->
          List.of(
              Reason.RECLAIM,
              Reason.BOOKED,
              Reason.FAIR_SHARE,
              Reason.PRIORITY,
              Reason.OVERRUN,
              Reason.MOVE,
              Reason.BUDGET_DEADLINE);
      case EVICTED -> List.copyOf(EnumSet.range(Reason.RECLAIM, Reason.GANG_BROKEN));
      case WARNED ->
          List.of(
              Reason.EVICTION_NOTICE,
              Reason.GRACE_CAPPED,
              Reason.INVALID_ANNOTATION,
              Reason.MOVE_REFUSED,
              Reason.QUEUE_LOST,
              Reason.STAYS_EVICTABLE,
              Reason.TIME_LIMIT_LIFTED,
              Reason.TIME_LIMIT_NEAR,
              Reason.TIME_LIMIT_OBSERVED,
              Reason.TIME_LIMIT_REACHED,
              Reason.UNKNOWN_ANNOTATION);
    };
  }
}
