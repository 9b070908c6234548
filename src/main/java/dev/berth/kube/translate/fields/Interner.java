package dev.berth.kube.translate.fields;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Shares one instance among equal immutable values, for as long as anything refers to it. */
public final class Interner<T> {
  private final Map<T, WeakReference<T>> instances = new WeakHashMap<>();

  public synchronized T intern(T value) {
    WeakReference<T> known = instances.get(value);
    T shared = known == null ? null : known.get();
    if (shared != null) {
      return shared;
    }
    instances.put(value, new WeakReference<>(value));
    return value;
  }
}
