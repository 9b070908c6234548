package dev.berth.core.model.workload;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The terms of groups that have no object, and whose size any one pod may state for the rest. The
 * newest such pod counts, since an older one may be left over from an earlier run.
 */
public final class StatedSizes {
  private final Map<WorkloadKey, NavigableMap<PodInfo, Integer>> sizes = new HashMap<>();
  private final Map<WorkloadKey, Terms> published = new HashMap<>();
  private final Set<WorkloadKey> touched = new LinkedHashSet<>();

  /** One pod's word on its group, with a size as {@link Terms} has it. */
  public record Statement(WorkloadKey group, int size) {}

  public void add(PodInfo pod, @Nullable Statement statement) {
    if (statement != null) {
      sizes
          .computeIfAbsent(statement.group(), group -> new TreeMap<>(PodInfo::byAge))
          .put(pod, statement.size());
      touched.add(statement.group());
    }
  }

  public void remove(PodInfo pod, @Nullable Statement statement) {
    if (statement != null) {
      sizes.computeIfPresent(
          statement.group(),
          (group, stated) -> stated.remove(pod) != null && stated.isEmpty() ? null : stated);
      touched.add(statement.group());
    }
  }

  /** As last published; null if no pod has stated any. */
  public @Nullable Terms termsOf(WorkloadKey group) {
    return published.get(group);
  }

  public boolean isPublished() {
    return touched.isEmpty();
  }

  /** Takes in a whole batch of pods at once, and returns the groups whose terms have changed. */
  public List<WorkloadKey> publish() {
    List<WorkloadKey> changed = new ArrayList<>();
    for (WorkloadKey group : touched) {
      NavigableMap<PodInfo, Integer> stated = sizes.get(group);
      Terms terms = stated == null ? null : new Terms(stated.lastEntry().getValue(), false, null);
      Terms before = terms == null ? published.remove(group) : published.put(group, terms);
      if (!Objects.equals(terms, before)) {
        changed.add(group);
      }
    }
    touched.clear();
    return changed;
  }
}
