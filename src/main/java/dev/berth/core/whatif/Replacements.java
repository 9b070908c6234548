package dev.berth.core.whatif;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Lookup;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The pods that controllers create for the victims of a rehearsal. */
final class Replacements {
  /** Berth cannot see the template that a replacement comes from. */
  enum Guess {
    LIKE_THE_VICTIM,
    /** It does not compete for room, as when it has a gate. */
    NONE,
    /** The victim had been moved to its queue by hand. */
    WITHOUT_QUEUE_LABEL
  }

  private final Map<PodRef, PodRef> ofVictim = new HashMap<>();

  private boolean anyLabelled;

  /** The victim's replacement, which is yet to be created. */
  PodInfo of(PodInfo victim, Lookup lookup, Instant now) {

    anyLabelled |= victim.labels().containsKey(Keys.QUEUE);
    PodRef ref = victim.ref();
    PodRef next = new PodRef(ref.namespace(), ref.name(), ref.uid() + "+");
    ofVictim.put(ref, next);
    return lookup.unedited(victim).recreated(next, now, victim.owner());
  }

  List<Guess> otherGuesses() {
    return anyLabelled ? List.of(Guess.NONE, Guess.WITHOUT_QUEUE_LABEL) : List.of(Guess.NONE);
  }

  /** The victim itself, if it has none. */
  PodRef lastOf(PodRef victim) {
    PodRef next = ofVictim.get(victim);
    return next == null ? victim : lastOf(next);
  }
}
