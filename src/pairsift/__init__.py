"""Learn how two software sentences relate from few, noisy labels."""
