from footfall.main import main

main()
