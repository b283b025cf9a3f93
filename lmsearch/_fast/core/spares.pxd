"""Hands one search's arrays on to the next. Fresh memory costs a page fault for every 4 KB."""

from libcpp.vector cimport vector


cdef extern from *:
    """
    #include <vector>
    template <class T> static std::vector<T>& lms_spare() {
        static std::vector<T> spare;
        return spare;
    }
    template <class T> static void lms_take_spare(std::vector<T>& items) {
        items.swap(lms_spare<T>());
    }
    template <class T> static void lms_leave_spare(std::vector<T>& items) {
        const size_t most_bytes = 16 << 20;
        items.clear();
        if (items.capacity() * sizeof(T) <= most_bytes) items.swap(lms_spare<T>());
    }
    """
    # There is one spare for each type of item. The GIL guards it.
    void take_spare "lms_take_spare"[T](vector[T]& empty_items) noexcept
    void leave_spare "lms_leave_spare"[T](vector[T]& items) noexcept
