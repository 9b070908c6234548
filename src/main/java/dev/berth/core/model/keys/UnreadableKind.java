package dev.berth.core.model.keys;

/**
 * A framework's custom resource whose objects Berth cannot follow at present.
 *
 * @param resource as kubectl takes it. One kind can have several, of different versions
 * @param kind that of its row in {@link Frameworks}
 * @param cause fit for any tenant to read
 */
public record UnreadableKind(String resource, String kind, String cause) {}
