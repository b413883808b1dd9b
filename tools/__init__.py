"""What development needs beside the package: a broker, other programs and the sample's maker."""
