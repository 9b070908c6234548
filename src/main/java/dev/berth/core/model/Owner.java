package dev.berth.core.model;

/**
 * A pod's controller, from its owner reference.
 *
 * @param builtIn whether it is of Kubernetes' own API groups. Volcano has a Job too, and OpenKruise
 *     a StatefulSet, which no watch of Berth's will show
 */
public record Owner(String kind, String name, String uid, boolean builtIn) {
  public Owner(String kind, String name, String uid) {
    this(kind, name, uid, false);
  }
}
