"""The planning flow. Given trees and a counter, it is pure."""
