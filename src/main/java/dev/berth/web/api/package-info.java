/** What all routes under {@code /api/v1} share: the caller, the planner, paging and errors. */
@NullMarked
package dev.berth.web.api;

import org.jspecify.annotations.NullMarked;
