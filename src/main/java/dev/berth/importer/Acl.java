package dev.berth.importer;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.Set;
import java.util.stream.Stream;

/** Who may submit, in the original's terms. */
public record Acl(boolean everyone, Set<String> users, Set<String> groups) {
  public static final Acl EVERYONE = new Acl(true, Set.of(), Set.of());
  public static final Acl NOBODY = new Acl(false, Set.of(), Set.of());

  public Acl or(Acl other) {
    return new Acl(
        everyone || other.everyone, union(users, other.users), union(groups, other.groups));
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    return Stream.concat(some.stream(), others.stream()).collect(toUnmodifiableSet());
  }
}
