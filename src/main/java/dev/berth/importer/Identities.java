package dev.berth.importer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Who is behind each namespace. Nothing is guessed: a namespace that happens to have a user's name
 * may be somebody else's.
 */
public final class Identities {
  public static final String UNKNOWN = "The file given with --namespaces has no namespace for them";

  /** {@code users} are all who work in it, and each of them is in all of {@code groups}. */
  public record Namespace(String name, SortedSet<String> users, SortedSet<String> groups) {
    /** Only if everybody in it is admitted: access for a namespace is access for all of them. */
    public boolean isAdmittedBy(Acl acl) {
      return acl.everyone()
          || !Collections.disjoint(groups, acl.groups())
          || (!users.isEmpty() && acl.users().containsAll(users));
    }
  }

  private final SortedMap<String, Namespace> namespaces = new TreeMap<>();
  private final Set<String> users = new TreeSet<>();
  private final Set<String> groups = new TreeSet<>();

  private Identities() {}

  public static Identities none() {
    return new Identities();
  }

  public static Identities read(Path file) {
    Manifest document = ManifestReader.readSettings(file);
    Identities identities = new Identities();
    for (Map.Entry<String, JsonNode> section : document.object().properties()) {
      String kind = section.getKey();
      String pointer = Manifest.child("", kind);
      if (!kind.equals("users") && !kind.equals("groups")) {
        throw new InvalidImport(document, pointer, "expected users or groups, not " + kind);
      }
      if (!section.getValue().isObject() && !section.getValue().isNull()) {
        throw new InvalidImport(
            document, pointer, kind + " must map names to namespaces, such as alice: [lab-a]");
      }
      for (Map.Entry<String, JsonNode> entry : section.getValue().properties()) {
        for (String name : namespacesAt(document, Manifest.child(pointer, entry.getKey()))) {
          identities.add(kind.equals("users"), entry.getKey().strip(), name);
        }
      }
    }
    return identities;
  }

  /** In name order. */
  public List<Namespace> namespaces() {
    return List.copyOf(namespaces.values());
  }

  public boolean knowsUser(String user) {
    return users.contains(user);
  }

  public boolean knowsGroup(String group) {
    return groups.contains(group);
  }

  /** Lists the names of {@code setting} that no namespace stands for. */
  public void reportUnknown(String setting, Acl acl, Import result) {
    acl.users().stream()
        .filter(user -> !knowsUser(user))
        .forEach(user -> result.leaveOut(setting + ": user " + user, UNKNOWN));
    acl.groups().stream()
        .filter(group -> !knowsGroup(group))
        .forEach(group -> result.leaveOut(setting + ": group " + group, UNKNOWN));
  }

  private void add(boolean isUser, String member, String name) {
    Namespace namespace =
        namespaces.computeIfAbsent(
            name, unused -> new Namespace(name, new TreeSet<>(), new TreeSet<>()));
    (isUser ? namespace.users() : namespace.groups()).add(member);
    (isUser ? users : groups).add(member);
  }

  private static Set<String> namespacesAt(Manifest document, String pointer) {
    JsonNode value = document.object().at(pointer);
    Set<String> names = new TreeSet<>();
    Iterable<JsonNode> items = value.isArray() || value.isNull() ? value : List.of(value);
    for (JsonNode item : items) {
      if (!item.isTextual() || !Names.isLegal(item.asText().strip())) {
        throw new InvalidImport(
            document,
            pointer,
            item + " is not a namespace's name. Write one name or a list, and quote a number");
      }
      names.add(item.asText().strip());
    }
    return names;
  }
}
