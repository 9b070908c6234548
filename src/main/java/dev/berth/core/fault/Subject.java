package dev.berth.core.fault;

import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;

/** What a fault can be blamed on. The namespace is empty for a kind that has none. */
public record Subject(String kind, String namespace, String name) {
  /** The waiting pods of one owner are alike, and each would cost a rebuild of its own. */
  static Subject of(PodInfo pod) {
    Owner owner = pod.owner();
    return owner == null || pod.status().node() != null
        ? new Subject("Pod", pod.ref().namespace(), pod.ref().name())
        : new Subject("the waiting pods of " + owner.kind(), pod.ref().namespace(), owner.name());
  }

  @Override
  public String toString() {
    return kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
  }
}
