package dev.berth.core.starts;

import dev.berth.core.model.PodRef;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one forecast found for each pod that waited. It is immutable, so any thread may read it. */
public final class ExpectedStarts {
  public static final ExpectedStarts NONE = new ExpectedStarts(Map.of());

  private final Map<PodRef, Expectation> byPod;
  private final Map<String, Expectation> byName = new HashMap<>();

  ExpectedStarts(Map<PodRef, Expectation> byPod) {
    this.byPod = byPod;
    byPod.forEach((pod, expectation) -> byName.put(pod.toString(), expectation));
  }

  /** Null for a pod that was not waiting. */
  public @Nullable Expectation of(PodRef pod) {
    return byPod.get(pod);
  }

  public @Nullable Expectation of(String namespace, String name) {
    return byName.get(new PodRef(namespace, name, "").toString());
  }
}
