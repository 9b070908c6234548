package dev.berth.core.model.policy;

import dev.berth.core.model.LabelSelector;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whose pods are meant: those that any of the three takes in. Where a method takes a namespace's
 * labels, null says that the namespace has not been seen.
 *
 * @param serviceAccounts each as {@code namespace/name}
 */
public record Submitters(
    Set<String> namespaces,
    @Nullable LabelSelector namespaceSelector,
    Set<String> serviceAccounts) {
  public static final Submitters NOBODY = ofNamespaces(List.of());

  public Submitters {
    namespaces = Collections.unmodifiableSet(new LinkedHashSet<>(namespaces));
    serviceAccounts = Collections.unmodifiableSet(new LinkedHashSet<>(serviceAccounts));
  }

  public static Submitters ofNamespaces(List<String> names) {
    return new Submitters(new LinkedHashSet<>(names), null, Set.of());
  }

  public static Submitters selecting(LabelSelector selector) {
    return new Submitters(Set.of(), selector, Set.of());
  }

  public static Submitters ofServiceAccount(String qualifiedName) {
    return new Submitters(Set.of(), null, Set.of(qualifiedName));
  }

  public boolean include(
      String namespace, @Nullable Map<String, String> labels, String serviceAccount) {
    return includeAllOf(namespace, labels)
        || (!serviceAccounts.isEmpty()
            && serviceAccounts.contains(namespace + "/" + serviceAccount));
  }

  public boolean includeSomeOf(String namespace, @Nullable Map<String, String> labels) {
    return includeAllOf(namespace, labels) || serviceAccountsIn(namespace).findAny().isPresent();
  }

  /** Their names, without the namespace. */
  public Stream<String> serviceAccountsIn(String namespace) {
    String prefix = namespace + "/";
    return serviceAccounts.stream()
        .filter(account -> account.startsWith(prefix))
        .map(account -> account.substring(prefix.length()));
  }

  private boolean includeAllOf(String namespace, @Nullable Map<String, String> labels) {
    if (namespaces.contains(namespace)) {
      return true;
    }
    // A pod can be seen before its namespace, which must not slip through a NotIn meanwhile.
    return namespaceSelector != null
        && (labels == null
            ? namespaceSelector.requirements().isEmpty()
            : namespaceSelector.matches(labels));
  }
}
