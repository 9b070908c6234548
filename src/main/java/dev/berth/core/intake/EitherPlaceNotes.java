package dev.berth.core.intake;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.state.graph.Pod;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes {@link Keys#EITHER_PLACE}, so that the next leader reads a pod as this one does. */
final class EitherPlaceNotes {
  private EitherPlaceNotes() {}

  /** The pod as it is to be planned. */
  static PodInfo checked(PodInfo seen, @Nullable Pod known, Outbox outbox) {
    if (!seen.managed() || isNoted(seen)) {
      return seen;
    }
    Map<String, String> keys = PodKeys.inOtherPlace(seen);
    if (keys.isEmpty() || (seen.status().node() != null && runsAsItWasFound(known, keys))) {
      return seen;
    }
    if (seen.status().isLive()) {
      outbox.act(new Action.Note(seen.ref(), Keys.EITHER_PLACE, "true"));
    }
    return seen.withAnnotation(Keys.EITHER_PLACE, "true");
  }

  private static boolean runsAsItWasFound(@Nullable Pod known, Map<String, String> keys) {
    return known == null
        || (known.status().node() != null
            && !isNoted(known.info())
            && PodKeys.inOtherPlace(known.info()).equals(keys));
  }

  private static boolean isNoted(PodInfo pod) {
    return pod.annotations().containsKey(Keys.EITHER_PLACE);
  }
}
