package dev.berth.core.usage;

import java.util.List;
import java.util.Map;

/**
 * The totals of one hour or one day, in UTC.
 *
 * @param measured the parts of it in which Berth was watching, in order. In the rest it counted
 *     only the pods that it found afterwards
 */
public record Sheet(Span span, List<Span> measured, Map<UsageKey, Hours> totals) {}
